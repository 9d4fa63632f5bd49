fermisim_sources(sources .)
fermisim_layer(sim ${sources})
# Neighbouring counters must not be bumped as one vector, whose load stalls behind a store to one of them.
file(GLOB hot_sources CONFIGURE_DEPENDS sm/issue_*.cpp sm/executor.cpp sm/sm.cpp l1/*.cpp)
set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
# Its table is too small for a call of memset to pay.
set_source_files_properties(l1/shared_memory.cpp PROPERTIES COMPILE_OPTIONS
                            $<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)
target_link_libraries(fermisim_sim PUBLIC fermisim_isa fermisim_config PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
