/** Emits a procedure as a host function, in which work on planes and files becomes calls of the runtime. */
import { describeSpan } from "../diagnostics/span.ts";
import type { Element, HostStatement, Procedure, Variable } from "../ir/ir.ts";
import { Body, type Operation, type Surroundings } from "../llvm/body.ts";
import type { Value } from "../llvm/unit.ts";
import { emitCall } from "./call.ts";
import { emitCheckpoint } from "./checkpoints.ts";
import { emitExternalCall } from "./external.ts";
import { emitFileStatement } from "./files.ts";
import type { Frame, HostProgram } from "./frame.ts";
import { emitPrediction, emitLaunch, emitStep } from "./launch.ts";
import { Planes } from "./planes.ts";
import { loadWord, OK, Runtime, storeWords, wordOf } from "./runtime.ts";

function emitHostStatement(frame: Frame, statement: HostStatement): void {
  const { unit, runtime, planes, body } = frame;
  /** `call` gets the place for the result. */
  const set = (target: Variable, call: (result: Value) => void): void => {
    const result = runtime.scratch([], 1);
    call(result);
    body.set(target, body.arithmetic.fromWord(target.type, loadWord(unit, result, 0)));
  };
  switch (statement.kind) {
    case "create":
      return planes.create(statement.plane, statement.span, body);
    case "release":
    case "clear":
    case "upload":
    case "download":
      return runtime.call(statement.kind, planes.handle(statement.plane));
    case "share":
      return runtime.call("share", planes.handle(statement.to), planes.handle(statement.from));
    case "swap":
      return runtime.call("swap", planes.handle(statement.first), planes.handle(statement.second));
    case "arrayToPlane":
      return runtime.call("array_to_plane", planes.handle(statement.plane), body.array(statement.array));
    case "planeToArray":
      return runtime.call("plane_to_array", planes.handle(statement.plane), body.array(statement.array));
    case "fft":
      return runtime.call(
        "fft",
        unit.string(describeSpan(statement.span)),
        runtime.scratch(statement.planes.map((plane) => planes.word(plane))),
        unit.int64(statement.axes.reduce((bits, along, axis) => bits | (Number(along) << axis), 0)),
        unit.int64(Number(statement.inverse)),
      );
    case "launch":
      return emitLaunch(frame, statement);
    case "step":
      return emitStep(frame, statement);
    case "await":
      return set(statement.target, (to) => runtime.call("await", body.value(statement.future), to));
    case "room":
      return set(statement.target, (to) => runtime.call("room", frame.sweeps.get(statement.sweep)!, to));
    case "prediction":
      return emitPrediction(frame, statement);
    case "call":
      return emitCall(frame, statement);
    case "callExternal":
      return emitExternalCall(frame, statement);
    case "checkpoint":
      return emitCheckpoint(frame, statement);
    case "format":
      return set(statement.target, (to) =>
        runtime.call("format", ...runtime.message(statement.message, body), to),
      );
    case "onCpu":
      return set(statement.target, (to) => runtime.call("on_cpu", to));
    case "clock":
      for (const plane of statement.zeroes ?? []) runtime.call("zero_now", planes.handle(plane));
      return set(statement.target, (to) => runtime.call("clock", to));
    case "interrupted":
      return set(statement.target, (to) => runtime.call("interrupted", to));
    case "exit":
      return runtime.stop("exit", wordOf(body, statement.code));
    case "startProgress":
      return runtime.call("start_progress", unit.string(describeSpan(statement.span)));
    case "progress":
      return runtime.call("progress", wordOf(body, statement.at), wordOf(body, statement.end));
    case "endProgress":
      return runtime.call("end_progress");
    default:
      return emitFileStatement(frame, statement);
  }
}

function compareTexts(operation: Operation, body: Body): Value | undefined {
  if (operation.kind !== "compare" || operation.left.type !== "string") return undefined;
  const { unit } = body;
  const texts = body.operands(operation);
  const same = unit.int.equal(unit.call(unit.declare("strcmp", "i32", ["i8*", "i8*"]), ...texts), 0);
  return operation.operator === "==" ? same : unit.builder.CreateNot(same);
}

function surroundingsOf(program: HostProgram, runtime: Runtime, planes: Planes): Surroundings {
  const { unit } = program;
  return {
    load: (from, body) => planes.load(from as Element, body),
    store: (to, { value }, body) => planes.store(to as Element, body.value(value), body),
    fail: ({ span, message }, body) =>
      runtime.stop("check_failed", unit.string(describeSpan(span)), ...runtime.message(message, body)),
    print: ({ message }, body) => runtime.call("print", ...runtime.message(message, body)),
    host: (statement, body) => emitHostStatement({ ...program, runtime, planes, body }, statement),
    operation: compareTexts,
  };
}

export function emitProcedure(
  program: HostProgram,
  procedure: Procedure,
  parameters: readonly Value[],
): void {
  const { unit } = program;
  const [context, results, ...values] = parameters;
  const runtime = new Runtime(unit, context, program.layout.mpi);
  const planes = new Planes(runtime);
  const body = new Body(program.library, procedure.body, surroundingsOf(program, runtime, planes));
  procedure.parameters.forEach((parameter, n) => {
    if (parameter.kind === "plane") planes.bind(parameter, values[n]);
    else if (parameter.kind === "array") body.bindArray(parameter, values[n]);
    else body.bind(parameter, values[n]);
  });
  body.emit();
  const words = procedure.results.map((result) => wordOf(body, result));
  storeWords(unit, results, words);
  unit.builder.CreateRet(unit.int32(OK));
}
