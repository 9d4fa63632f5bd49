fermisim_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/isa/exec/vector/[^/]*$")
fermisim_layer(isa ${sources})
target_link_libraries(fermisim_isa PRIVATE Threads::Threads)

fermisim_sources(compiler_sources ptx lower)
set_source_files_properties(${compiler_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

# Lets its conversions become vector code.
set_source_files_properties(image/addressing_warp.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

# exec/vector/ is compiled once for each level of host, into a namespace of that name. Narrow levels are linked
# first: where objects share an inline function, the linker keeps the first copy, which every host can run.
fermisim_sources(vector_sources exec/vector)
function(fermisim_vector_level level)
  add_library(fermisim_isa_${level} OBJECT ${vector_sources})
  target_include_directories(fermisim_isa_${level} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(fermisim_isa_${level} PRIVATE FERMISIM_VECTOR_LEVEL=${level})
  target_compile_options(fermisim_isa_${level} PRIVATE -fno-math-errno -fno-trapping-math -fvisibility=hidden ${ARGN})
  set_target_properties(fermisim_isa_${level} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  target_sources(fermisim_isa PRIVATE $<TARGET_OBJECTS:fermisim_isa_${level}>)
endfunction()

# Otherwise clang converts a 64-bit 0 by a subtraction, which gives -0 when rounding down.
set_source_files_properties(exec/vector/convert.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:Clang>:-frounding-math>)

fermisim_vector_level(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  fermisim_vector_level(avx2 -march=x86-64-v3)
  fermisim_vector_level(avx512 -march=x86-64-v4 -mprefer-vector-width=512)
endif()
