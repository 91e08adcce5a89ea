/** The grammar of a file's top level, and the parser that has all the rules. */
import type * as ast from "../ast.ts";
import { defineDeclarations } from "./declarations.ts";
import { defineExpressions, stringValue } from "./expressions.ts";
import { endsBlock, startsExternal } from "./lookahead.ts";
import { Parser, type Rule } from "./parser.ts";
import { skipHeader, skipItem, skipStatement } from "../errors/recovery.ts";
import { defineStatements } from "./statements.ts";
import { End, is, Name, StringLiteral } from "../tokens.ts";

export interface Grammar {
  readonly parser: Parser;
  readonly program: Rule<ast.Item[]>;
}

/** `validate` has Chevrotain look for ambiguities and left recursion, which only tests need. */
export function buildGrammar({ validate }: { validate: boolean }): Grammar {
  const parser = new Parser(validate);
  const program = defineProgram(parser);
  parser.analyse();
  return { parser, program };
}

function defineProgram(p: Parser): Rule<ast.Item[]> {
  const expressions = defineExpressions(p);
  const declarations = defineDeclarations(p, expressions);
  const block = defineStatements(p, expressions, declarations);
  const { constants, declaredName, parameter, type } = declarations;

  const program = p.rule("Program", () => {
    const recoveredItem = (): ast.Item | undefined => p.recover(item, skipItem, () => undefined);
    return p.repeatUntil((at) => is(at(0), End), recoveredItem).filter((read) => read !== undefined);
  });

  const item: Rule<ast.Item | undefined> = p.rule("Item", () =>
    p.choose<ast.Item | undefined>(0, "a function, `const`, `struct`, `typedef` or `import`", [
      { GATE: () => startsExternal(p.at), ALT: () => p.terminated(externalFunction) },
      { ALT: () => p.call(functionDefinition) },
      { ALT: () => p.terminated(constants) },
      { ALT: () => p.terminated(struct) },
      { ALT: () => p.terminated(typedef) },
      { ALT: () => p.terminated(importItem) },
      { ALT: () => p.semicolon() as undefined },
    ]),
  );

  const functionDefinition = p.rule("Function", (): ast.Item => {
    const first = p.next();
    return {
      kind: "function",
      exported: p.optional(0, () => p.expect("export")) !== undefined,
      result: p.call(type),
      name: p.nameOf(p.expect(Name)),
      parameters: recoveredParameters(),
      body: p.call(block),
      comment: p.commentAbove(first),
      span: p.spanFrom(first),
    };
  });

  const externalFunction = p.rule("ExternalFunction", (): ast.Item => {
    const first = p.expect("extern");
    const header = { result: p.call(type), name: p.nameOf(p.expect(Name)), parameters: p.call(parameters) };
    const body = { kind: "block", body: [], span: p.spanOf(first) } as const;
    const span = p.spanFrom(first);
    return { kind: "function", exported: false, external: true, ...header, body, comment: "", span };
  });

  /** With no `(`, this is no function, and the whole item fails. */
  function recoveredParameters(): ast.Parameter[] {
    return p.next().image === "(" ? p.recover(parameters, skipHeader, () => []) : p.call(parameters);
  }

  const parameters = p.rule("Parameters", () => {
    p.expect("(");
    const none = (): ast.Parameter[] => {
      p.expect("void");
      return [];
    };
    const list = p.optional(0, () =>
      p.choose(0, "a type", [
        { GATE: () => is(p.at(1), ")"), ALT: none },
        { ALT: () => p.list(0, () => p.call(parameter)) },
      ]),
    );
    p.expect(")");
    return list ?? [];
  });

  const struct = p.rule("Struct", (): ast.Item => {
    const first = p.expect("struct");
    const name = p.nameOf(p.expect(Name));
    p.expect("{");
    const groups = p.repeatUntil(endsBlock, () => p.recover(members, skipStatement, () => []));
    p.expect("}");
    return { kind: "struct", name, members: groups.flat(), span: p.spanFrom(first) };
  });

  const members = p.rule("Members", () => {
    const common = p.call(type);
    const group = p.list(0, () => ({ type: common, declarator: p.call(declaredName) }));
    p.semicolon();
    // A half-typed member would spoil the whole struct.
    return p.act(() => group.filter(({ declarator }) => declarator.name.text !== ""));
  });

  const typedef = p.rule("Typedef", (): ast.Item => {
    const first = p.expect("typedef");
    return { kind: "typedef", type: p.call(type), declarator: p.call(declaredName), span: p.spanFrom(first) };
  });

  const importItem = p.rule("Import", (): ast.Item => {
    const first = p.expect("import");
    return { kind: "import", path: stringValue(p, p.expect(StringLiteral)), span: p.spanFrom(first) };
  });

  return program;
}
