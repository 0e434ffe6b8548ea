#include "shape.h"

#include <gc.h>

struct label *label_new(void)
{
	return GC_NEW_ATOMIC(struct label);
}
