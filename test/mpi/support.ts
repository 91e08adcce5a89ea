// Runs a program as MPI ranks on this machine, through shared memory alone.
import {
  type Environment,
  environmentFor,
  execute,
  installation,
  type Outcome,
  type RunOptions,
} from "../support/scout.ts";

const ONE_MACHINE = {
  OMPI_ALLOW_RUN_AS_ROOT: "1",
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1",
  OMPI_MCA_pml: "ob1",
  OMPI_MCA_btl: "self,vader",
  // A container may forbid one process to read another's memory.
  OMPI_MCA_btl_vader_single_copy_mechanism: "none",
  OMPI_MCA_mpi_yield_when_idle: "1",
  // Open MPI 4 wants ssh even for one machine, and waits a second before it ends a failed job.
  OMPI_MCA_plm: "isolated",
  OMPI_MCA_odls_base_sigkill_timeout: "0",
};

/** The command that starts `path` as so many ranks, and the variables that it needs. */
export async function asRanks(path: string, ranks: number): Promise<{ command: string[]; env: Environment }> {
  const { launcher } = await installation.mpi();
  const command = [launcher, "--quiet", "--oversubscribe", "--bind-to", "none", "-n", String(ranks), path];
  return { command, env: ONE_MACHINE };
}

export async function runRanks(
  path: string,
  ranks: number,
  { device = "cpu", args = [], env, cwd }: RunOptions = {},
): Promise<Outcome> {
  const start = await asRanks(path, ranks);
  return execute([...start.command, ...args], {
    cwd,
    env: { ...start.env, ...(await environmentFor(device)), ...env },
  });
}
