// What one run remembers for later ones. Callers can do without it.
#pragma once

#include <stdbool.h>
#include <stdio.h>

enum { SCOUT_CACHE_PATH_BYTES = 4096 };

// In a folder of the user's cache. The key is a list of texts that ends with a null. False if the user has no
// cache.
bool scout_find_cache_file(const char *folder, const char *const *key, char path[SCOUT_CACHE_PATH_BYTES]);

// Makes its folders too. Null if it cannot.
FILE *scout_create_cache_file(char *path);
