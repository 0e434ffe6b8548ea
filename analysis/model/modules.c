/* Finds the module in which an address of a process lies. */
#include "model.h"

/*
 * Searches the latest module first, since a library may take the addresses of one that was
 * unloaded.
 */
struct frame process_frame_among(const struct process *process, unsigned modules, uint64_t address)
{
	for (unsigned i = modules; i-- > 0;) {
		const struct module *module = process->modules->pdata[i];
		if (address >= module->start && address < module->end)
			return (struct frame){module, address - module->bias};
	}
	return (struct frame){NULL, address};
}

struct frame process_frame(const struct process *process, uint64_t address)
{
	return process_frame_among(process, process->modules->len, address);
}
