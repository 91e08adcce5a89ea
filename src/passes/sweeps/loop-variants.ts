/**
 * An `if` around foralls cuts a time step in pieces, which cannot be blocked in time. So the loop is copied, with the
 * answers to such questions built in:
 *
 * - an option, as in `if (damped)`, is answered once, before the loop;
 * - a phase, as in `if (t < 100)`, keeps its answer for many turns;
 * - a cycle, as in `if (t % 2 == 0)` or `f[t % 2]`, has its answers repeat, and its turns are joined into one.
 *
 *     loop {                            loop {
 *       if %t < 100 { A }                 if %t < 100 { loop { A; B; if %t >= 100 { break } } }
 *       B                         ⇒       else { loop { B; if %t < 100 { break } } }
 *     }                                 }
 */
import { spanText } from "../../diagnostics/span.ts";
import { StableValues } from "../../ir/analysis/stable-values.ts";
import { localsIn } from "../../ir/analysis/variables.ts";
import { weightOf } from "../../ir/analysis/weight.ts";
import {
  allOf,
  compare,
  conjunctsOf,
  FALSE,
  isConstant,
  isSameAtom,
  not,
  TRUE,
  zero,
} from "../../ir/build.ts";
import { copyOf } from "../../ir/copy.ts";
import type { Expression, Loop, Module, Procedure, Statement, Variable } from "../../ir/ir.ts";
import { SPARE_TURNS } from "../../ir/spare-turns.ts";
import {
  countSets,
  forEachStatement,
  mapBodies,
  mapKernelBody,
  mapProcedures,
  rewriteExpressions,
  rewriteSubexpressions,
  someVariable,
} from "../../ir/walk.ts";
import { formsIn, holdsLaunch, holdsTimeLoop, rewriteLoops } from "../canonical/loops.ts";
import { simplified } from "../canonical/simplify.ts";
import { membersOf, questionsIn, type Question } from "./questions.ts";

/** Each option or phase doubles the loop's code. All its copies together may weigh this much, and have so many kernels. */
const MOST_DOUBLINGS = 2;
const MOST_WEIGHT = 12_000;
const MOST_LAUNCHES = 80;

const PERIODS = [2, 3, 4];
const TRIAL_TURNS = 12;

/** Of one turn. */
type Answers = ReadonlyMap<Question, Expression>;

interface Variant {
  /** Of consecutive turns. With no answer at all, it is the loop's turn as written. */
  readonly answers: readonly Answers[];
  /** Which turns it runs, in words. */
  readonly turns: string;
}

export function loopVariants(module: Module): Module {
  const isInnermost = ({ body }: Loop): boolean => !holdsTimeLoop(body);
  return mapProcedures(module, (procedure) =>
    specialised(specialised(procedure, isInnermost), isMostlyItsOwn),
  );
}

function specialised(procedure: Procedure, suits: (loop: Loop) => boolean): Procedure {
  const localsOf = localsIn(procedure);
  let changed = false;
  const body = rewriteLoops(procedure.body, (loop, { starts }) => {
    if (!holdsLaunch(loop.body) || !suits(loop)) return undefined;
    const made = new Specialiser(loop, starts, localsOf(loop.body), 0).run();
    changed ||= made !== loop;
    return made === loop ? undefined : [made];
  });
  return changed ? simplified({ ...procedure, body }) : procedure;
}

/** An outer loop's time goes to the inner one, unless that runs only now and then. */
function isMostlyItsOwn({ body, label }: Loop): boolean {
  const isChoiceOfVariants = label.turns !== undefined;
  return (
    !isChoiceOfVariants &&
    holdsTimeLoop(body) &&
    !holdsTimeLoop(membersOf(body).filter(({ kind }) => kind !== "if"))
  );
}

class Specialiser {
  private readonly questions: readonly Question[];
  private readonly changing: ReadonlyMap<Variable, number>;
  /** What the questions come to in the turn that is about to start, where that can be known. */
  private readonly ahead: Answers;
  private readonly values = new StableValues();

  constructor(
    private readonly loop: Loop,
    private readonly starts: ReadonlyMap<Variable, Expression>,
    private readonly isLocal: (variable: Variable) => boolean,
    private readonly doublings: number,
  ) {
    this.questions = questionsIn(loop.body);
    this.changing = countSets(loop.body);
    [this.ahead] = this.foresee(1);
  }

  run(): Statement {
    const { loop } = this;
    const [option] = this.forks(1).filter((fork) => !this.varies(fork) && !fork.interrupts);
    if (option) {
      const [then, otherwise] = [TRUE, FALSE].map((answer) => [
        this.version(this.alike(option, answer), inWords(option, answer === TRUE)),
      ]);
      return { kind: "if", condition: this.ahead.get(option)!, then, otherwise };
    }
    const variants = this.cycles() ?? this.phases(() => true, 1);
    if (variants.length === 1) return loop;
    const label = { ...loop.label, turns: variants.at(-1)!.turns };
    const choose = ([first, ...others]: readonly Variant[]): readonly Statement[] =>
      others.length === 0
        ? this.repeat(first)
        : [
            {
              kind: "if",
              condition: this.applies(first),
              then: this.repeat(first),
              otherwise: choose(others),
            },
          ];
    return { ...loop, label, body: copyOf(choose(variants), () => false, [[loop.label, label]]) };
  }

  private version(answers: Answers, option: string): Statement {
    const original = { ...this.loop, body: answered(this.loop.body, answers) };
    const label = {
      ...original.label,
      options: [original.label.options, option].filter(Boolean).join(" and "),
    };
    const [loop] = copyOf([original], this.isLocal, [[original.label, label]]) as Loop[];
    // The copy has new variables in place of the local ones.
    const isLocal = (name: Variable): boolean => !this.changing.has(name) || this.isLocal(name);
    return new Specialiser(loop, this.starts, isLocal, this.doublings + 1).run();
  }

  /** The answers of coming turns, in terms of what the variables hold now, or from the given values. */
  private foresee(turns: number, startOf?: (name: Variable) => Expression): Answers[] {
    const forms = formsIn(this.loop, this.isLocal);
    const standIns = new Map<Expression, Variable>();
    for (const name of this.changing.keys()) {
      const standIn = { ...name };
      standIns.set(standIn, name);
      if (!this.isLocal(name)) forms.define(name, startOf?.(name) ?? standIn);
    }
    return Array.from({ length: turns }, () => {
      const answers = new Map<Question, Expression>();
      const visit = (statement: Statement): void => {
        for (const question of this.questions.filter(({ site }) => site === statement)) {
          const form = forms.formOf(question.value);
          if (form)
            answers.set(
              question,
              rewriteSubexpressions(form, (part) => standIns.get(part) ?? part),
            );
        }
      };
      // A guessed start must not end the loop, so each statement is followed whatever the one before it did.
      for (const statement of this.loop.body) forms.follow([statement], visit);
      return answers;
    });
  }

  private varies(question: Question): boolean {
    return someVariable(this.ahead.get(question)!, (name) => this.changing.has(name));
  }

  private affords(copies: number): boolean {
    const { body } = this.loop;
    let launches = 0;
    forEachStatement(body, ({ kind }) => kind === "launch" && launches++);
    const all = copies * 2 ** this.doublings;
    return all * weightOf(body) <= MOST_WEIGHT && all * launches <= MOST_LAUNCHES;
  }

  /** The `if`s that might double the loop, if there is room for so many more doublings. */
  private forks(more: number): readonly Question[] {
    if (this.doublings + more > MOST_DOUBLINGS || !this.affords(2 ** more)) return [];
    return this.questions.filter((question) => question.splitsStep && this.ahead.has(question));
  }

  /** The answers to all questions with the same condition, or its opposite. */
  private alike(asked: Question, answer: Expression): Answers {
    const condition = this.ahead.get(asked)!;
    const answers = new Map([
      [this.values.keyOf(condition), answer],
      [this.values.keyOf(not(condition)), not(answer)],
    ]);
    return new Map(
      [...this.ahead].flatMap(([question, value]) => {
        const given = answers.get(this.values.keyOf(value));
        return given ? [[question, given] as const] : [];
      }),
    );
  }

  /** Without an `else`, an equality is taken to hold now and then. */
  private isSeldom(question: Question): boolean {
    const [{ site }, test] = [question, this.ahead.get(question)!];
    const isEquality = (part: Expression): boolean => part.kind === "compare" && part.operator === "==";
    const changes = (part: Expression): boolean => someVariable(part, (name) => this.changing.has(name));
    const isRare = isEquality(test) || conjunctsOf(test).some((part) => isEquality(part) && changes(part));
    return site.kind === "if" && site.otherwise.length === 0 && isRare;
  }

  /** One for each way to answer the phases that suit, in a loop that takes so many turns at once. */
  private phases(suits: (fork: Question) => boolean, period: number): readonly Variant[] {
    const chosen: Question[] = [];
    for (const fork of this.forks(1)) {
      const isNew = !chosen.some((other) => this.alike(other, TRUE).has(fork));
      const isPhase = fork.isStepWork && this.varies(fork) && !this.isSeldom(fork) && suits(fork);
      const more = chosen.length + 1;
      if (isNew && isPhase && this.forks(more).length > 0 && this.affords(period * 2 ** more))
        chosen.push(fork);
    }
    return Array.from({ length: 1 << chosen.length }, (_, bits) => {
      const holds = (n: number): boolean => ((bits >> n) & 1) === 0;
      const answers = new Map(chosen.flatMap((fork, n) => [...this.alike(fork, holds(n) ? TRUE : FALSE)]));
      const words = chosen.map((fork, n) => inWords(fork, holds(n))).join(" and ");
      return { answers: [answers], turns: words && `while ${words}` };
    });
  }

  private cycles(): readonly Variant[] | undefined {
    const known = [...this.ahead.keys()];
    const candidates = known.filter((question) => question.isStepWork && this.varies(question));
    if (candidates.length === 0 || !known.some(({ site }) => site === this.loop.body[0])) return undefined;
    const trial = this.foresee(TRIAL_TURNS, (name) => this.starts.get(name) ?? zero(name.type));
    // A question that a turn does not reach has no answer there.
    const repeats = (question: Question, period: number): boolean =>
      trial.every((turn, n) => {
        const [answer, first] = [turn.get(question), trial[n % period].get(question)];
        return answer && first ? answer.kind === "constant" && isSameAtom(answer, first) : answer === first;
      });
    const cycling = candidates.filter(
      (question) => !repeats(question, 1) && PERIODS.some((period) => repeats(question, period)),
    );
    const period = PERIODS.find((length) => cycling.every((question) => repeats(question, length)));
    if (cycling.length === 0 || !period || !this.affords(period + 1)) return undefined;

    // These would come between the cycle's turns, so they are left to the turn as written.
    const occasions = known.filter(
      (question) => question.isOccasion || (this.isSeldom(question) && this.varies(question)),
    );
    const coming = this.foresee(period);
    const answers = coming.map((foreseen, turn) => {
      const wanted = [
        ...occasions.map((question) => [question, FALSE] as const),
        ...cycling.map((question) => [question, trial[turn].get(question)] as const),
      ];
      return new Map(
        wanted.flatMap(([question, answer]) =>
          answer && foreseen.has(question) ? [[question, answer] as const] : [],
        ),
      );
    });
    if (
      !cycling.every((question) =>
        answers.every((given, turn) => given.has(question) || !trial[turn].has(question)),
      )
    )
      return undefined;
    const lasts = (fork: Question): boolean =>
      !answers[0].has(fork) && coming.every((foreseen) => foreseen.has(fork));
    const cycles = this.phases(lasts, period).map((phase) => ({
      answers: answers.map(
        (given, turn) =>
          new Map([...[...phase.answers[0]].filter(([question]) => coming[turn].has(question)), ...given]),
      ),
      turns: [`in cycles of ${period} turns, each of which is one step`, phase.turns]
        .filter(Boolean)
        .join(", "),
    }));
    return [...cycles, { answers: [new Map()], turns: SPARE_TURNS.offCycle }];
  }

  private applies({ answers }: Variant): Expression {
    const foreseen = this.foresee(answers.length);
    const tests = answers.flatMap((given, turn) =>
      [...given].map(([question, answer]) => {
        const value = foreseen[turn].get(question)!;
        return answer.type !== "bool"
          ? compare("==", value, answer)
          : isConstant(answer, 1)
            ? value
            : not(value);
      }),
    );
    return allOf([...new Map(tests.map((test) => [this.values.keyOf(test), test])).values()]);
  }

  /** A loop that runs for as long as the variant's answers are the right ones. */
  private repeat(variant: Variant): readonly Statement[] {
    const turns = variant.answers.flatMap((answers, turn) => {
      const body = answered(this.loop.body, answers).filter(({ kind }) => turn === 0 || kind !== "progress");
      return copyOf(body, this.isLocal);
    });
    if (variant.answers[0].size === 0) return turns;
    const label = { ...this.loop.label, turns: variant.turns };
    const exit: Statement = {
      kind: "if",
      condition: not(this.applies(variant)),
      then: [{ kind: "break", label }],
      otherwise: [],
    };
    return [{ kind: "loop", label, body: [...turns, exit], span: this.loop.span }];
  }
}

function answered(body: readonly Statement[], answers: Answers): readonly Statement[] {
  const visit = (statement: Statement): Statement | readonly Statement[] => {
    const given = [...answers].filter(([{ site }]) => site === statement);
    if (statement.kind === "if" && given.length > 0)
      return (isConstant(given[0][1], 1) ? statement.then : statement.otherwise).flatMap(visit);
    const replace = (part: Expression): Expression =>
      given.find(([{ subject }]) => subject === part)?.[1] ?? part;
    if (given.length === 0) return mapBodies(statement, (nested) => nested.flatMap(visit));
    return statement.kind === "launch"
      ? mapKernelBody(statement, (inner) => rewriteExpressions(inner, replace))
      : rewriteExpressions([statement], replace);
  };
  return body.flatMap(visit);
}

function inWords({ site }: Question, holds: boolean): string {
  const written = site.kind === "if" ? site.written : undefined;
  if (!written) return `a condition is ${holds}`;
  return `\`${spanText(written.span).replace(/\s+/g, " ")}\` is ${holds !== written.negated}`;
}
