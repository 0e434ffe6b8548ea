/* The hook on dlclose. */
#include "base/dynamic.h"
#include "base/libc.h"
#include "base/lock.h"
#include "base/process.h"
#include "features/callers.h"
#include "features/unwinder.h"
#include "objects/site.h"
#include "trace/modules.h"

EXPORT int dlclose(void *handle)
{
	const uint64_t before = dynamic_loads().removed;
	const int result = libc()->dlclose(handle);
	if (process_is_claimed() && !lock_is_held() && dynamic_loads().removed != before) {
		HOLD(LOCK_RECORDS);
		site_forget_places();
		unwind_forget_all();
		callers_forget_all();
		modules_forget_all();
	}
	return result;
}
