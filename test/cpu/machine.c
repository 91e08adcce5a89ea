// Prints the usable cores and the level or, given a membership file and a mount, their quota.
#include "cpu_machine.h"
#include <stdio.h>

int main(int count, char **words) {
  if (count == 3) printf("%d", scout_quota_cores(words[1], words[2]));
  else printf("cores %d level %d", scout_usable_cores(), scout_cpu_level());
}
