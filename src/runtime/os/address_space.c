#include "address_space.h"
#include "machine.h"
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>

enum { SHARES = 8 };

static size_t limit_of(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : SIZE_MAX;
}

static size_t left_of(size_t limit, size_t used) { return limit > used ? limit - used : 0; }

size_t scout_address_room(void) {
  size_t all = limit_of(RLIMIT_AS), data = limit_of(RLIMIT_DATA), allPages, dataPages;
  if (all == SIZE_MAX && data == SIZE_MAX) return SIZE_MAX;
  FILE *usage = fopen("/proc/self/statm", "re");
  if (usage && fscanf(usage, "%zu %*u %*u %*u %*u %zu", &allPages, &dataPages) == 2) {
    all = left_of(all, allPages * (size_t)scout_page_bytes());
    data = left_of(data, dataPages * (size_t)scout_page_bytes());
  }
  if (usage) fclose(usage);
  return all < data ? all : data;
}

size_t scout_address_share(size_t wanted, size_t needed) {
  size_t share = left_of(scout_address_room(), needed) / SHARES, page = (size_t)scout_page_bytes();
  return (share < wanted ? share : wanted) / page * page;
}

void scout_keep_one_heap(void) {
  if (scout_address_room() != SIZE_MAX) mallopt(M_ARENA_MAX, 1);
}
