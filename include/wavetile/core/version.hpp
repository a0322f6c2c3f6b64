// The library's version. CMake and the online compiler read it from this file's text.
#pragma once

#define WAVETILE_VERSION "0.1.0"
