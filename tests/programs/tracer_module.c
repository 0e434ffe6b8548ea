/* A tracer in a module, for as long as that is loaded. */
#include <gclife-trace.h>
#include <stdio.h>

static void on_call(void *data, const struct gclife_call *call)
{
	printf("%s saw %s\n", (char *)data, call->function->name);
}

static const struct gclife_tracer tracer = {
        .struct_size = sizeof tracer, .data = "module", .call = on_call};

__attribute__((constructor)) static void arrive(void)
{
	gclife_add_tracer(&tracer);
}

__attribute__((destructor)) static void depart(void)
{
	gclife_remove_tracer(&tracer);
}
