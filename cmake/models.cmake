# Builds the files of models/ into the model library.
set_source_files_properties(src/model/bundled.cpp PROPERTIES
  COMPILE_DEFINITIONS GENREKIT_MODELS="${PROJECT_SOURCE_DIR}/models"
  OBJECT_DEPENDS "${PROJECT_SOURCE_DIR}/models/audio.model;${PROJECT_SOURCE_DIR}/models/midi.model;${PROJECT_SOURCE_DIR}/models/embedding.model;${PROJECT_SOURCE_DIR}/models/gate.tsv")
