# The operators.
target_sources(edgequant PRIVATE
  src/ops/cases.c
  src/ops/check.c
  src/ops/check_case.c
  src/ops/check_shapes.c
  src/ops/check_values.c
  src/ops/dispatch.c
  src/ops/formulas.c
  src/ops/fuse.c
  src/ops/list.c
  src/ops/reference.c
  src/ops/run.c
  src/ops/signature.c)
if(NOT WIN32 AND NOT APPLE)
  target_link_libraries(edgequant PRIVATE m)
endif()
