/* Compiles a wavefuse op inside the program's own MLIR context, and prints the module. */
#include <wavefuse/mlir.h>

#include <mlir-c/Pass.h>
#include <mlir-c/RegisterEverything.h>
#include <stdio.h>

static const char source[] = "!t = tensor<1x64x64xf16>\n"
                             "func.func @square(%x: !t) -> !t {\n"
                             "  %0 = \"wavefuse.gemm\"(%x, %x) : (!t, !t) -> !t\n"
                             "  return %0 : !t\n"
                             "}\n";

static void print(MlirStringRef text, void *stream) { fwrite(text.data, 1, text.length, stream); }

int main(void) {
  const MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  const MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  wf_mlir_register(context);

  const MlirModule module = mlirModuleCreateParse(context, mlirStringRefCreateFromCString(source));
  const MlirPassManager manager = mlirPassManagerCreate(context);
  const bool compiled =
      !mlirModuleIsNull(module) &&
      mlirLogicalResultIsSuccess(mlirOpPassManagerAddPipeline(
          mlirPassManagerGetAsOpPassManager(manager),
          mlirStringRefCreateFromCString("wavefuse-pipeline{arch=gfx950}"), print, stderr)) &&
      mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module)));
  if (compiled)
    mlirOperationPrint(mlirModuleGetOperation(module), print, stdout);

  mlirPassManagerDestroy(manager);
  if (!mlirModuleIsNull(module))
    mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return !compiled;
}
