#define REAL double
#include "heat2d.c"
