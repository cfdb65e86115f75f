#include "tile/function.h"

#include "tile/lanes.h"
#include "tile/primitives.h"

#include <mlir-c/BuiltinAttributes.h>

static Value declare_lds(const KernelBuilder *kb, const char *kernel, int32_t bytes) {
  Builder *b = kb->b;
  const Line name = format_line("%s_lds", kernel);
  const MlirNamedAttribute attributes[] = {
      named(b, "sym_name", string_attribute(b, name.text)),
      named(b, "global_type",
            parse_attribute(b, "!llvm.array<%d x i8>",
                            kb->primitives->launch_sizes_lds ? 0 : bytes))};
  const MlirBlock body = b->block;
  b->block = mlirOperationGetBlock(kb->function);
  b->before = kb->function;
  emit_operation(b, &(Operation){"llvm.mlir.global",
                                 .fixed_attributes = kb->primitives->lds_attributes,
                                 .attribute_count = COUNT_OF(attributes), .attributes = attributes,
                                 .has_empty_region = true});
  b->block = body;
  b->before = (MlirOperation){0};
  return emit_named(b, "llvm.mlir.addressof", parse_type(b, "!llvm.ptr<3>"), NO_VALUES,
                    "global_name", symbol_attribute(b, name.text));
}

KernelBuilder begin_kernel(Builder *b, const KernelSpec *spec, Plan *plan, const char *name,
                           const char *suffix, Size workgroups) {
  Launch *launch = add_launch(plan, name, suffix, workgroups, launched_threads(spec));
  KernelBuilder kb = {b, spec->mma, spec, plan, launch, primitives_of(&spec->mma)};
  if (kb.primitives->launch_sizes_lds)
    launch->dynamic_lds_bytes = spec->lds_bytes;
  b->maximum_drops_nan = !spec->mma.microarch->has_maximum;
  kb.function = begin_function(b, launch->kernel);
  if (spec->lds_bytes)
    kb.lds = declare_lds(&kb, launch->kernel, spec->lds_bytes);
  kb.workgroup = kb.primitives->workgroup_index(b);
  Value thread = kb.primitives->thread_index(b);
  kb.lane_group = kb.lane = split_index(b, &thread, kb.mma.microarch->wave_size);
  kb.lane_row = split_lane(&kb, &kb.lane_group);
  kb.depth_group = kb.mma.matrix->whole_depth ? int32(b, 0) : kb.lane_group;
  kb.wave = kb.mma.waves == 1 ? int32(b, 0) : kb.primitives->from_first_lane(b, thread);
  return kb;
}

void end_kernel(KernelBuilder *kb) {
  end_function(kb->b, kb->function, (Value){0},
               kb->primitives->kernel_attributes(kb->b, kb->spec, kb->launch->argument_count));
}
