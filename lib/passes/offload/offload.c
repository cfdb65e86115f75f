/* wavefuse-offload: moves a bufferized function's buffers to the device, and its work with them.
 * Its callers still see the host's memory, so its arguments are uploaded and its results
 * downloaded. */
#include "passes/offload/passes.h"

#include "dialect/memrefs.h"
#include "dialect/operands.h"
#include "ir/arith.h"
#include "ir/control.h"
#include "passes/offload/loops.h"
#include "passes/offload/obstacles.h"
#include "passes/passes.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

/* An argument or a global, and its copy on the device. */
typedef struct {
  MlirAttribute symbol; /* null for an argument */
  Value on_host, on_device;
  bool is_written;
} Upload;

typedef struct {
  Context *cx;
  Builder *b;
  MlirBlock entry;
  LongText uploads;
  LongText spare; /* Values: buffers that the entry block is done with; null once taken again */
} Offload;

static Value allocate_on_device(Builder *b, Type type, Values sizes) {
  return emit_named(b, "gpu.alloc", type, sizes, "operandSegmentSizes",
                    parse_attribute(b, "array<i32: 0, %d, 0>", sizes.count));
}

static void copy(Builder *b, Value to, Value from) {
  emit(b, "gpu.memcpy", NO_TYPE, VALUES(to, from));
}
static void free_on_device(Builder *b, Value buffer) {
  emit(b, "gpu.dealloc", NO_TYPE, VALUES(buffer));
}

/* Follows views, and what branches and loops pass on. Past some depth it says yes. */
static bool may_be_written(Value buffer, int32_t depth) {
  enum { MAX_DEPTH = 12, FOR_BOUNDS = 3 };
  bool written = depth > MAX_DEPTH;
  for (MlirOpOperand use = mlirValueGetFirstUse(buffer); use.ptr && !written;
       use = mlirOpOperandGetNextUse(use)) {
    const MlirOperation user = mlirOpOperandGetOwner(use);
    const int32_t at = (int32_t)mlirOpOperandGetOperandNumber(use);
    const MlirOperation parent = mlirOperationGetParentOperation(user);
    if (unit_stage(user) == STAGE_OP)
      written = writes_buffer(op_signature(user), at);
    else if (is_op(user, "memref.store") || is_op(user, "memref.copy"))
      written = at == 1;
    else if (is_op(user, "scf.for"))
      written =
          may_be_written(mlirBlockGetArgument(body_of(user), at - FOR_BOUNDS + 1), depth + 1) ||
          may_be_written(mlirOperationGetResult(user, at - FOR_BOUNDS), depth + 1);
    else if (is_op(user, "scf.yield") && is_op(parent, "scf.if"))
      written = may_be_written(mlirOperationGetResult(parent, at), depth + 1);
    else if (after_prefix(op_name(user), "scf."))
      written = true;
    else if (mlirOperationGetNumResults(user) &&
             mlirTypeIsAMemRef(type_of(mlirOperationGetResult(user, 0))))
      written = may_be_written(mlirOperationGetResult(user, 0), depth + 1);
  }
  return written;
}

static WfStatus upload(Offload *o, MlirAttribute symbol, Value on_host) {
  Builder *b = o->b;
  const MlirOperation global = defining_op(on_host), first = mlirBlockGetFirstOperation(o->entry);
  if (global.ptr && global.ptr != first.ptr)
    mlirOperationMoveBefore(global, first);
  start_builder_before(b, global.ptr ? mlirOperationGetNextInBlock(global) : first);
  const bool is_written = may_be_written(on_host, 0);
  /* It stands in while the uses change hands, so that those that are made here keep the host's. */
  const Value uses = emit(b, "builtin.unrealized_conversion_cast", type_of(on_host), NO_VALUES);
  mlirValueReplaceAllUsesOfWith(on_host, uses);
  const Value on_device =
      allocate_on_device(b, type_of(on_host), dynamic_sizes(b, on_host, (Value[MAX_RANK]){0}));
  copy(b, on_device, on_host);
  mlirValueReplaceAllUsesOfWith(uses, on_device);
  mlirOperationDestroy(defining_op(uses));
  const Upload made = {symbol, on_host, on_device, is_written};
  return ADD_ITEM(o->cx, &o->uploads, made);
}

static Upload *find_upload(const Offload *o, MlirAttribute symbol, Value on_device) {
  Upload *all = (Upload *)o->uploads.bytes.data;
  for (int32_t i = 0; i < ITEM_COUNT(o->uploads, Upload); i++)
    if (symbol.ptr ? all[i].symbol.ptr == symbol.ptr : all[i].on_device.ptr == on_device.ptr)
      return &all[i];
  return NULL;
}

static void replace(MlirOperation op, Value value) {
  mlirValueReplaceAllUsesOfWith(last_result(op), value);
  mlirOperationDestroy(op);
}

static WfStatus move_global(Offload *o, MlirOperation op) {
  Upload *earlier = find_upload(o, get_attribute(op, "name"), (Value){0});
  if (!earlier)
    return upload(o, get_attribute(op, "name"), last_result(op));
  earlier->is_written |= may_be_written(last_result(op), 0);
  replace(op, earlier->on_device);
  return WF_OK;
}

static bool is_reusable(const Offload *o, MlirOperation op, Value buffer) {
  return mlirBlockEqual(mlirOperationGetBlock(op), o->entry) &&
         mlirShapedTypeHasStaticShape(type_of(buffer));
}

/* Freeing waits for the device, so a buffer is kept for the next of its type. The work is in order.
 */
static void move_allocation(Offload *o, MlirOperation op) {
  const Type type = type_of(last_result(op));
  Value *spare = (Value *)o->spare.bytes.data, sizes[MAX_RANK];
  for (int32_t i = 0; is_reusable(o, op, last_result(op)) && i < ITEM_COUNT(o->spare, Value); i++)
    if (is_present(spare[i]) && mlirTypeEqual(type_of(spare[i]), type)) {
      replace(op, spare[i]);
      spare[i] = (Value){0};
      return;
    }
  const int32_t count = (int32_t)mlirOperationGetNumOperands(op);
  for (int32_t i = 0; i < count; i++)
    sizes[i] = operand(op, i);
  replace(op, allocate_on_device(o->b, type, (Values){count, sizes}));
}

static WfStatus move_deallocation(Offload *o, MlirOperation op) {
  const Value buffer = operand(op, 0);
  if (is_reusable(o, op, buffer) && is_op(defining_op(buffer), "gpu.alloc"))
    TRY(ADD_ITEM(o->cx, &o->spare, buffer));
  else
    free_on_device(o->b, buffer);
  mlirOperationDestroy(op);
  return WF_OK;
}

static void move_copy(Builder *b, MlirOperation op) {
  const Value from = operand(op, 0), to = operand(op, 1);
  if (has_identity_layout(type_of(from)) && has_identity_layout(type_of(to)))
    copy(b, to, from);
  else
    launch_copy(b, from, to);
  mlirOperationDestroy(op);
}

/* The host needs this element, as an index or a condition. */
static void move_load(Offload *o, MlirOperation op) {
  Builder *b = o->b;
  const Upload *source = find_upload(o, mlirAttributeGetNull(), operand(op, 0));
  if (source && !source->is_written && !source->symbol.ptr) {
    mlirOperationSetOperand(op, 0, source->on_host);
    return;
  }
  const Type element = type_of(last_result(op)),
             type = mlirMemRefTypeContiguousGet(element, 0, NULL, mlirAttributeGetNull());
  const Value on_host = allocate_memref(b, type, NO_VALUES),
              on_device = allocate_on_device(b, type, NO_VALUES);
  copy(b, on_host, on_device);
  free_on_device(b, on_device);
  mlirValueReplaceAllUsesOfWith(last_result(op), emit(b, "memref.load", element, VALUES(on_host)));
  emit(b, "memref.dealloc", NO_TYPE, VALUES(on_host));
  b->before = mlirOperationGetNextInBlock(defining_op(on_device));
  launch_load(b, op, on_device);
}

static WfStatus move_block(Offload *o, MlirOperation first);

static WfStatus move_op(Offload *o, MlirOperation op) {
  const bool is_store = is_op(op, "memref.store"), allocates = is_op(op, "memref.alloc");
  const bool takes_one = is_store || is_op(op, "memref.load") || is_op(op, "memref.dealloc");
  if ((allocates || takes_one) &&
      is_bookkeeping(allocates ? last_result(op) : operand(op, is_store)))
    return WF_OK;
  start_builder_before(o->b, op);
  if (is_store || is_kernel_loop(op))
    return launch_op(o->cx, o->b, op);
  if (is_op(op, "memref.get_global"))
    return move_global(o, op);
  if (is_op(op, "memref.dealloc"))
    return move_deallocation(o, op);
  if (unit_stage(op) == STAGE_OP)
    mlirOperationRemoveAttributeByName(op, mlirStringRefCreateFromCString(ON_HOST_ATTRIBUTE));
  else if (allocates)
    move_allocation(o, op);
  else if (is_op(op, "memref.copy"))
    move_copy(o->b, op);
  else if (is_op(op, "memref.load"))
    move_load(o, op);
  else
    for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
      for (MlirBlock block = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i)); block.ptr;
           block = mlirBlockGetNextInRegion(block))
        TRY(move_block(o, mlirBlockGetFirstOperation(block)));
  return WF_OK;
}

static WfStatus move_block(Offload *o, MlirOperation first) {
  for (MlirOperation op = first, next; op.ptr; op = next) {
    next = mlirOperationGetNextInBlock(op);
    TRY(move_op(o, op));
  }
  return WF_OK;
}

/* The function owns what it returns, but two results may be views of one buffer. */
static void free_result(Builder *b, MlirOperation end, int32_t index) {
  const MlirBlock outside = b->block;
  for (int32_t i = 0; i < index; i++) {
    if (!mlirTypeIsAMemRef(type_of(operand(end, i))))
      continue;
    const Value own = buffer_address(b, operand(end, index)),
                other = buffer_address(b, operand(end, i));
    enter_scf_if(b, emit_cmpi(b, CMPI_NE, own, other));
  }
  free_on_device(b, operand(end, index));
  b->block = outside;
  b->before = end;
}

static WfStatus download(Offload *o) {
  Builder *b = o->b;
  const MlirOperation end = mlirBlockGetTerminator(o->entry);
  const int32_t count = (int32_t)mlirOperationGetNumOperands(end);
  const Upload *uploads = (const Upload *)o->uploads.bytes.data;
  const Value *spare = (const Value *)o->spare.bytes.data;
  Value *results = allocate(o->cx, count, sizeof *results);
  if (!results)
    return WF_SYSTEM;
  start_builder_before(b, end);
  for (int32_t i = 0; i < count; i++)
    if (mlirTypeIsAMemRef(type_of(operand(end, i)))) {
      const Values sizes = dynamic_sizes(b, operand(end, i), (Value[MAX_RANK]){0});
      /* gpu-async-region waits before any allocation on the host, so it comes first if it can. */
      b->before = sizes.count ? end : mlirBlockGetFirstOperation(o->entry);
      results[i] = allocate_memref(b, type_of(operand(end, i)), sizes);
      b->before = end;
      copy(b, results[i], operand(end, i));
    }
  for (int32_t i = 0; i < ITEM_COUNT(o->uploads, Upload); i++) {
    if (uploads[i].is_written)
      copy(b, uploads[i].on_host, uploads[i].on_device);
    free_on_device(b, uploads[i].on_device);
  }
  for (int32_t i = 0; i < ITEM_COUNT(o->spare, Value); i++)
    if (is_present(spare[i]))
      free_on_device(b, spare[i]);
  for (int32_t i = count - 1; i >= 0; i--)
    if (is_present(results[i])) {
      free_result(b, end, i);
      mlirOperationSetOperand(end, i, results[i]);
    }
  return WF_OK;
}

static WfStatus offload_function(Context *cx, Builder *b, MlirOperation function) {
  Offload o = {cx, b, body_of(function)};
  const MlirOperation first = mlirBlockGetFirstOperation(o.entry);
  for (intptr_t i = mlirBlockGetNumArguments(o.entry) - 1; i >= 0; i--) {
    const Value argument = mlirBlockGetArgument(o.entry, i);
    if (mlirTypeIsAMemRef(type_of(argument)) && has_uses(argument))
      TRY(upload(&o, mlirAttributeGetNull(), argument));
  }
  TRY(move_block(&o, first));
  return download(&o);
}

static const PassOption options[] = {{"remarks", "false", "say why a function is left on the host"},
                                     {0}};

static WfStatus offload_module(Context *cx, MlirOperation module, const char *const *values) {
  Units units;
  bool remarks;
  Builder *b = allocate(cx, 1, sizeof *b);
  if (!b)
    return WF_SYSTEM;
  TRY(parse_field(cx, &(Field){options[0].name, FIELD_BOOL}, values[0], &remarks));
  TRY(find_units(cx, module, &units));
  MlirOperation last = {0};
  for (int32_t i = 0; i < units.count; i++) {
    const MlirOperation function = enclosing(units.items[i], "func.func");
    if (!function.ptr || function.ptr == last.ptr)
      continue;
    last = function;
    Context trial = {0};
    MlirLocation place;
    if (check_offload(&trial, function, &place) == WF_OK)
      TRY(offload_function(cx, b, function));
    else if (remarks)
      emit_remark(place, format_line("the function stays on the host: %s", trial.message).text);
  }
  return WF_OK;
}

static bool run(MlirOperation module, const char *const *values) {
  return run_in_context(module, values, offload_module);
}

const PassInfo offload_pass = {"wavefuse-offload",
                               "Move each bufferized function with a wavefuse op to the device",
                               options, add_output_dialects, run};
