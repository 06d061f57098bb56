#pragma once

// Each file in this directory appends its methods to the registry.

#include "model/method.hpp"

namespace genrekit::model {

void add_auto_method(std::vector<Method>& methods);
void add_symbolic_methods(std::vector<Method>& methods);
void add_descriptor_methods(std::vector<Method>& methods);
void add_network_methods(std::vector<Method>& methods);
void add_embedding_method(std::vector<Method>& methods);
void add_custom_method(std::vector<Method>& methods);

}  // namespace genrekit::model
