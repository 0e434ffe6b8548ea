#include "calls.h"

void calls_free(struct calls *calls)
{
	g_free(calls);
}
