/* The hook on dlclose(), which keeps cached code addresses from outliving their module. */
#include "base/libc.h"
#include "base/lock.h"
#include "lifecycle/fork.h"
#include "stacks/unloads.h"

EXPORT int dlclose(void *handle)
{
	if (lock_is_held())
		return libc()->dlclose(handle);
	fork_notice();
	unloads_begin();
	const int result = libc()->dlclose(handle);
	unloads_end();
	return result;
}
