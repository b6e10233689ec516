// A clustered node refuses to start on a host with low limits, although a test
// cluster stays far below them. Inside the test image this reports higher ones
// to those checks. The kernel's limits stay as they are.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/resource.h>

int getrlimit(__rlimit_resource_t resource, struct rlimit *limit) {
  int result = prlimit(0, resource, NULL, limit);
  if (result == 0 && resource == RLIMIT_NOFILE && limit->rlim_max < 65536) {
    limit->rlim_cur = limit->rlim_max = 65536;
  }
  return result;
}

#ifdef MAP_COUNT_FILE
int open64(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = va_arg(rest, mode_t); // the kernel ignores it unless a file is created
  va_end(rest);
  if (strcmp(path, "/proc/sys/vm/max_map_count") == 0) {
    path = MAP_COUNT_FILE;
  }
  return openat64(AT_FDCWD, path, flags, mode);
}
#endif
