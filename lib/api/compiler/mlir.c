#include "wavefuse/mlir.h"

#include "passes/passes.h"
#include "passes/shim.h"

#include <mlir-c/RegisterEverything.h>

void wf_mlir_add_to_registry(MlirDialectRegistry registry) {
  register_dialect(registry);
  register_passes();
}

void wf_mlir_register(MlirContext context) {
  const MlirDialectRegistry registry = mlirDialectRegistryCreate();
  wf_mlir_add_to_registry(registry);
  mlirContextAppendDialectRegistry(context, registry);
  mlirDialectRegistryDestroy(registry);
  mlirContextGetOrLoadDialect(context, mlirStringRefCreateFromCString("wavefuse"));
  mlirRegisterAllLLVMTranslations(context);
}
