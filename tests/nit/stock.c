/* A trace with the faults of Nit's own: ids that return, lost deaths, and names that change. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "stock.h"

int main(void)
{
	for (int i = 0; i < 100; i++) {
		lttng_ust_tracepoint(Nit_Compiler, Object_Instance, "Owner", -16 * (i + 1));
		lttng_ust_tracepoint(Nit_Compiler, Object_Instance, "Handle", 16);
		lttng_ust_tracepoint(Nit_Compiler, Object_Instance, "Box[nullable Object]", 32);
		lttng_ust_tracepoint(Nit_Compiler, Object_Destroy, "Box[Int]", 32);
	}
}
