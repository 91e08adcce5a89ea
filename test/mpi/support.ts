// Runs a program as MPI ranks on this machine, through shared memory alone.
import type { FoundMpi } from "../../scripts/find-mpi.js";
import { ensureMpi } from "../../scripts/mpi.js";
import {
  type Environment,
  environmentFor,
  execute,
  type Outcome,
  type RunOptions,
} from "../support/scout.ts";

/** A launcher's hwloc would load PoCL, whose LLVM takes SIGUSR1 for itself. */
const WITHOUT_OPENCL = { HWLOC_COMPONENTS: "-opencl" };

const FOR_OPEN_MPI = {
  ...WITHOUT_OPENCL,
  OMPI_ALLOW_RUN_AS_ROOT: "1",
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1",
  OMPI_MCA_orte_execute_quiet: "1",
  OMPI_MCA_pml: "ob1",
  OMPI_MCA_btl: "self,vader",
  // A container may forbid one process to read another's memory.
  OMPI_MCA_btl_vader_single_copy_mechanism: "none",
  OMPI_MCA_mpi_yield_when_idle: "1",
  // Open MPI 4 wants ssh even for one machine, and waits a second before it ends a failed job.
  OMPI_MCA_plm: "isolated",
  OMPI_MCA_odls_base_sigkill_timeout: "0",
};

/** For MPICH and its relatives, over either library that they send with. */
const FOR_MPICH = { ...WITHOUT_OPENCL, UCX_TLS: "self,posix,sysv", FI_PROVIDER: "shm", I_MPI_FABRICS: "shm" };

let found: FoundMpi | undefined;

export function machinesMpi(): FoundMpi {
  return (found ??= ensureMpi());
}

/** The command that starts `path` as so many ranks, and the variables that it needs. */
export function asRanks(path: string, ranks: number): { command: string[]; env: Environment } {
  const { abi, launcher = "mpiexec" } = machinesMpi();
  const program = ["-n", String(ranks), path];
  return abi === "openmpi"
    ? {
        command: [launcher, "--oversubscribe", "--bind-to", "none", ...program],
        env: FOR_OPEN_MPI,
      }
    : { command: [launcher, ...program], env: FOR_MPICH };
}

/** Open MPI 5 reports a rank's status, and now and then its own trouble in passing that on, whatever it is told. */
export function withoutLaunchersReport(outcome: Outcome): Outcome {
  const report = /^-+\nprterun detected that [^]*?\n-+\n|^\[\S+\] PMIX ERROR: PMIX_ERR_UNREACH .*\n/gm;
  return outcome.status === 0 ? outcome : { ...outcome, stderr: outcome.stderr.replace(report, "") };
}

export async function runRanks(
  path: string,
  ranks: number,
  { device = "cpu", args = [], env, cwd }: RunOptions = {},
): Promise<Outcome> {
  const start = asRanks(path, ranks);
  const outcome = await execute([...start.command, ...args], {
    cwd,
    env: { ...start.env, ...(await environmentFor(device)), ...env },
  });
  return withoutLaunchersReport(outcome);
}
