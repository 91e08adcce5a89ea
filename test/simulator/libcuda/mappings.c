// The driver's calls that map memory at reserved addresses. A handle is a file in memory, which can be mapped
// twice.
#include "device.h"
#include "launches.h"
#include "memory.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GRANULE = 4096 };

typedef struct {
  int descriptor;
  size_t bytes;
  int users; // its mappings, and its handle until that is released
} Memory;

typedef struct Mapping {
  char *start;
  Memory *memory;
  struct Mapping *next;
} Mapping;

static Mapping *mappings;

static Mapping **link_to(const char *start) {
  Mapping **link = &mappings;
  while (*link && (*link)->start != start) link = &(*link)->next;
  return link;
}

static void drop(Memory *memory) {
  if (--memory->users > 0) return;
  give_back_device_bytes(memory->bytes);
  free(memory);
}

Status cuMemGetAllocationGranularity(size_t *granule, const void *properties, int option) {
  (void)properties, (void)option;
  *granule = GRANULE;
  return check_context();
}

Status cuMemAddressReserve(char **address, size_t bytes, size_t alignment, char *wanted, uint64_t flags) {
  return bytes % GRANULE || alignment || wanted || flags ? INVALID_VALUE : reserve_addresses(address, bytes);
}

Status cuMemAddressFree(char *address, size_t bytes) {
  for (const Mapping *each = mappings; each; each = each->next)
    if (each->start >= address && each->start < address + bytes) return INVALID_VALUE;
  return free_addresses(address);
}

Status cuMemCreate(Memory **handle, size_t bytes, const void *properties, uint64_t flags) {
  if (bytes % GRANULE || !properties || flags) return INVALID_VALUE;
  if (!take_device_bytes(bytes)) return OUT_OF_MEMORY;
  int descriptor = memfd_create("device", MFD_CLOEXEC);
  if (descriptor < 0 || ftruncate(descriptor, (off_t)bytes) != 0 || !(*handle = malloc(sizeof **handle)))
    abort();
  char *contents = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  poison(contents, bytes);
  munmap(contents, bytes);
  **handle = (Memory){descriptor, bytes, 1};
  return SUCCESS;
}

Status cuMemRelease(Memory *memory) {
  close(memory->descriptor);
  drop(memory);
  return SUCCESS;
}

Status cuMemMap(char *address, size_t bytes, size_t offset, Memory *memory, uint64_t flags) {
  if (bytes != memory->bytes || offset || flags || *link_to(address)) return INVALID_VALUE;
  Mapping *mapping = malloc(sizeof *mapping);
  if (!mapping ||
      mmap(address, bytes, PROT_NONE, MAP_SHARED | MAP_FIXED, memory->descriptor, 0) == MAP_FAILED)
    abort();
  *mapping = (Mapping){address, memory, mappings};
  mappings = mapping;
  memory->users++;
  return SUCCESS;
}

Status cuMemSetAccess(char *address, size_t bytes, const void *access, size_t count) {
  const Mapping *mapping = *link_to(address);
  return mapping && mapping->memory->bytes == bytes && access && count == 1 ? SUCCESS : INVALID_VALUE;
}

Status cuMemUnmap(char *address, size_t bytes) {
  Mapping **link = link_to(address), *mapping = *link;
  if (!mapping || mapping->memory->bytes != bytes) return INVALID_VALUE;
  map_closed(address, bytes);
  *link = mapping->next;
  drop(mapping->memory);
  free(mapping);
  return SUCCESS;
}
