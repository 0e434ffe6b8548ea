#include "wipe.h"

#include <alloca.h>
#include <string.h>

__attribute__((noinline)) void wipe_stack(size_t bytes)
{
	explicit_bzero(alloca(bytes), bytes);
}
