#include "passes/offload/obstacles.h"

#include "dialect/memrefs.h"
#include "dialect/operands.h"
#include "dialect/ops.h"
#include "passes/offload/device_math.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

/* Each name is between spaces. */
static bool is_among(MlirOperation op, const char *names) {
  return strstr(names, format_line(" %s ", op_name(op)).text);
}

static bool calls_dealloc_helper(MlirOperation op) {
  return is_op(op, "func.call") &&
         after_prefix(mlirFlatSymbolRefAttrGetValue(get_attribute(op, "callee")).data,
                      "dealloc_helper");
}

static bool is_read_by_host(Value buffer) {
  for (MlirOpOperand use = mlirValueGetFirstUse(buffer); use.ptr;
       use = mlirOpOperandGetNextUse(use)) {
    const MlirOperation user = mlirOpOperandGetOwner(use);
    const bool is_shape = is_op(user, "memref.reshape") && mlirOpOperandGetOperandNumber(use) == 1;
    if (is_shape || calls_dealloc_helper(user) ||
        (is_op(user, "memref.cast") && is_read_by_host(last_result(user))))
      return true;
  }
  return false;
}

bool is_bookkeeping(Value buffer) {
  while (is_op(defining_op(buffer), "memref.cast"))
    buffer = operand(defining_op(buffer), 0);
  return is_op(defining_op(buffer), "memref.alloc") && is_read_by_host(buffer);
}

static bool has_type(MlirOperation op, bool (*test)(Type type)) {
  bool found = false;
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++)
    found |= test(type_of(operand(op, i)));
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
    found |= test(type_of(mlirOperationGetResult(op, i)));
  return found;
}

/* LLVM converts such numbers by calls to a library that no GPU has. */
static bool is_too_wide(Type type) {
  return (mlirTypeIsAInteger(type) && mlirIntegerTypeGetWidth(type) > 64) ||
         (mlirTypeIsAFloat(type) && mlirFloatTypeGetWidth(type) > 64);
}

/* PTX has no argument of a type such as i4. Constants move into the kernel. */
static bool would_be_odd_argument(Value x) {
  const uint32_t bits = mlirTypeIsAInteger(type_of(x)) ? mlirIntegerTypeGetWidth(type_of(x)) : 1;
  const MlirOperation source = defining_op(x);
  if (bits == 1 || (bits >= 8 && !(bits & (bits - 1))) || is_op(source, "arith.constant"))
    return false;
  const MlirOperation owner =
      source.ptr ? source : mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(x));
  return !enclosing(owner, "scf.parallel").ptr;
}

static bool has_odd_width(MlirOperation op) {
  bool found = has_type(op, is_too_wide);
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++)
    found |= would_be_odd_argument(operand(op, i));
  return found;
}

static bool needs_host(MlirOperation op) {
  const char *name = op_name(op);
  if (has_odd_width(op))
    return true;
  if (after_prefix(name, "math."))
    return !has_device_math(op);
  if (after_prefix(name, "arith.") || after_prefix(name, "index."))
    return is_op(op, "arith.remf");
  return !is_among(op, " affine.apply affine.max affine.min cf.assert memref.dim memref.load "
                       "memref.store scf.for scf.if scf.parallel scf.reduce scf.yield ");
}

static bool is_parallel(MlirOperation op) { return is_op(op, "scf.parallel"); }
static bool is_store(MlirOperation op) { return is_op(op, "memref.store"); }

/* A sequential loop around parallel ones stays on the host, and launches them. */
bool is_kernel_loop(MlirOperation op) {
  return (is_parallel(op) || (is_op(op, "scf.for") && !find_within(op, is_parallel).ptr &&
                              find_within(op, is_store).ptr)) &&
         !mlirOperationGetNumResults(op) && !find_within(op, needs_host).ptr;
}

/* Kernels take four-bit elements packed, and a memref gives each a byte. */
static bool is_odd_buffer(Type type) {
  if (!mlirTypeIsAMemRef(type))
    return mlirTypeIsAUnrankedMemRef(type) || mlirTypeIsATensor(type);
  const Type element = mlirShapedTypeGetElementType(type);
  return mlirMemRefTypeGetMemorySpace(type).ptr || mlirShapedTypeGetRank(type) > MAX_RANK ||
         (mlirTypeIsAFloat(element) && mlirFloatTypeGetWidth(element) < 8);
}

static const char *blamed_type(MlirOperation op) {
  return has_type(op, mlirTypeIsAF64) ? " in f64" : has_odd_width(op) ? " at this width" : "";
}

static WfStatus check_op(Context *cx, MlirOperation op, MlirLocation *place) {
  static const char known[] = " arith.select func.return memref.alloc memref.cast "
                              "memref.collapse_shape memref.copy memref.dealloc memref.dim "
                              "memref.expand_shape memref.extract_aligned_pointer_as_index "
                              "memref.extract_strided_metadata memref.get_global "
                              "memref.load memref.reinterpret_cast memref.store memref.subview "
                              "scf.condition scf.for scf.if scf.while scf.yield ";
  *place = mlirOperationGetLocation(op);
  if (has_type(op, is_odd_buffer))
    return fail(cx, WF_UNSUPPORTED,
                "%s has a tensor, four-bit elements, or a memref of no rank or in a memory space",
                op_name(op));
  if (unit_stage(op) == STAGE_OP)
    return op_signature(op).on_host && !op_signature(op).is_async
               ? WF_OK
               : fail(cx, WF_UNSUPPORTED, "%s is on the device already", op_name(op));
  if (is_kernel_loop(op))
    return WF_OK;
  if (is_parallel(op) || (is_store(op) && needs_host(op))) {
    const MlirOperation culprit = find_within(op, needs_host);
    return fail(cx, WF_UNSUPPORTED, "%s cannot run on the device%s",
                op_name(culprit.ptr ? culprit : op), culprit.ptr ? blamed_type(culprit) : "");
  }
  if (after_prefix(op_name(op), "gpu.") ||
      (has_type(op, mlirTypeIsAMemRef) && !is_among(op, known) && !calls_dealloc_helper(op) &&
       !(is_op(op, "memref.reshape") && is_bookkeeping(operand(op, 1)))))
    return fail(cx, WF_UNSUPPORTED, "%s works on the host's buffers", op_name(op));
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
    for (MlirBlock block = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i)); block.ptr;
         block = mlirBlockGetNextInRegion(block))
      for (MlirOperation inner = mlirBlockGetFirstOperation(block); inner.ptr;
           inner = mlirOperationGetNextInBlock(inner))
        TRY(check_op(cx, inner, place));
  return WF_OK;
}

WfStatus check_offload(Context *cx, MlirOperation function, MlirLocation *place) {
  const Type type = mlirTypeAttrGetValue(get_attribute(function, "function_type"));
  const intptr_t inputs = mlirFunctionTypeGetNumInputs(type);
  *place = mlirOperationGetLocation(function);
  if (mlirBlockGetNextInRegion(body_of(function)).ptr)
    return fail(cx, WF_UNSUPPORTED, "it has more than one block");
  for (intptr_t i = 0; i < inputs + mlirFunctionTypeGetNumResults(type); i++) {
    const Type each = i < inputs ? mlirFunctionTypeGetInput(type, i)
                                 : mlirFunctionTypeGetResult(type, i - inputs);
    if (mlirTypeIsAMemRef(each) && !has_identity_layout(each))
      return fail(cx, WF_UNSUPPORTED, "its memrefs must have the identity layout");
  }
  return check_op(cx, function, place);
}
