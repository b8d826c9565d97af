/* Keccak in one lane. BMI's andn and rorx keep their operands, which saves a copy for each. */

#define TARGET __attribute__((target("bmi,bmi2")))
#define HAS_AND_NOT 1
#define KERNEL(algorithm) algorithm##_compress_bmi
#include "lib/hash/keccak_scalar.h"
