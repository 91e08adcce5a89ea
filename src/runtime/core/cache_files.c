#include "cache_files.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool scout_find_cache_file(const char *folder, const char *const *key, char path[SCOUT_CACHE_PATH_BYTES]) {
  const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  bool own = cache && *cache == '/';
  if (!own && !(home && *home)) return false;
  uint64_t hash = 0xcbf29ce484222325; // FNV-1a
  for (; *key; key++)
    for (const char *text = *key; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
  return snprintf(path, SCOUT_CACHE_PATH_BYTES, "%s%s/scoutc/%s/%016" PRIx64, own ? cache : home,
                  own ? "" : "/.cache", folder, hash) < SCOUT_CACHE_PATH_BYTES;
}

FILE *scout_create_cache_file(char *path) {
  FILE *file = fopen(path, "we");
  if (file) return file;
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, 0777);
    *slash = '/';
  }
  return fopen(path, "we");
}
