/** The widths of a warp for which kernels can be made, and what a GPU of each width is taken to have. */

export const WARP_WIDTHS = [32, 64] as const;
export type WarpWidth = (typeof WARP_WIDTHS)[number];

/** The only width that PTX can express. */
export const NVIDIA_WARP = 32;

/** A multiprocessor's registers, for each lane of a warp: four schedulers have 512 each, on NVIDIA's GPUs and AMD's since the MI200. */
export const REGISTERS_PER_LANE = 2048;
