cmake_minimum_required(VERSION 4.4)
project(train_and_predict LANGUAGES CXX)

find_package(genrekit 0.2 REQUIRED)
add_executable(train_and_predict main.cpp)
target_link_libraries(train_and_predict PRIVATE genrekit::genrekit)

# The neural methods look for their module beside the program.
if(TARGET genrekit::neural)
  add_custom_command(TARGET train_and_predict POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:genrekit::neural> $<TARGET_FILE_DIR:train_and_predict>)
endif()
