/* Events with the names and the field types of Nit's own --trace. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER Nit_Compiler
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "stock.h"

#if !defined(STOCK_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define STOCK_H

#include <lttng/tracepoint.h>

/* clang-format off */
#define STOCK_EVENT(name) \
	LTTNG_UST_TRACEPOINT_EVENT(Nit_Compiler, name, LTTNG_UST_TP_ARGS(const char *, type, int, address), \
		LTTNG_UST_TP_FIELDS(lttng_ust_field_string(object_class, type) lttng_ust_field_integer(int, object_id, address)))
STOCK_EVENT(Object_Instance)
STOCK_EVENT(Object_Destroy)
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
