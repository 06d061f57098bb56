// Trains on a directory of genre directories, saves and loads the model, then predicts other files.

#include <genrekit/model.hpp>
#include <iostream>

int main(int argc, char** argv) {
  if (argc < 4) {
    std::cerr << "usage: train_and_predict METHOD DIRECTORY FILE...\n";
    return 2;
  }
  try {
    const genrekit::RunOptions run_options{
        .on_warning = [](std::string_view text) { std::cerr << text << '\n'; }};
    genrekit::Model::train(argv[2], {.method = argv[1]}, run_options).save("example.model");

    const genrekit::Model model = genrekit::Model::load("example.model");
    for (const genrekit::Prediction& prediction : model.predict({argv + 3, argv + argc}, run_options))
      std::cout << (prediction.genres.empty() ? prediction.message : prediction.genres.front().label) << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
