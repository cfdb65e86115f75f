/* Kernels whose waves are producers and consumers: see tile/pipeline.h. Such a kernel has a compute
 * unit to itself. If it is persistent, it takes one work tile after another, so that the producers
 * fetch for the next while the consumers store the last. */
#ifndef WAVEFUSE_KERNELS_ROLES_H
#define WAVEFUSE_KERNELS_ROLES_H

#include "kernels/kernel_plan.h"

/* ---- Planning. Both do nothing to a kernel that has no producers. */

/* Parks steps of the held operands in LDS until the rest of `spec.registers` fit. */
void plan_parking(KernelPlan *p);

/* Before `place_loaders`. LDS starts with the staging area, the barriers and what is parked or
 * delivered, and the loaders get as many buffers as then leave `later_bytes`. */
WfStatus plan_pipeline(Context *cx, const TileConfig *config, const Job *job, int32_t later_bytes,
                       KernelPlan *p);

/* ---- Emitting. */

/* Emits a kernel's work on the tile of `kb->workgroup`: once, or once for each role. */
typedef void TileWork(KernelBuilder *kb, const KernelPlan *p);
void emit_roles(KernelBuilder *kb, const KernelPlan *p, TileWork *work);

/* The producers bring the whole work tile's rows of a view into the cache, if they are ahead. */
void prefetch_held(KernelBuilder *kb, const KernelPlan *p, const WorkTile *work, TensorView view);

/* The same for the views of the plan's held operands, but into LDS if it has room for them. */
void deliver_held(KernelBuilder *kb, const KernelPlan *p, const WorkTile *work,
                  const TensorView *views, int32_t count);

/* The consumers then take their rows from there, each for the product with a partner's tiles. */
void receive_held(KernelBuilder *kb, const KernelPlan *p, const TensorView *views, int32_t count,
                  const LoaderSpec *partners, Operand *operands);

/* The producers' main loop. They zero the first `stale` places, if that is present, and any that
 * are copied from past the end. */
void produce_tiles(KernelBuilder *kb, TileLoader *const *loaders, int32_t count, Value tiles,
                   Value stale);

/* The consumers call this after their main loop. */
void count_tiles(KernelBuilder *kb, const TileLoader *loader, Value tiles);

#endif
