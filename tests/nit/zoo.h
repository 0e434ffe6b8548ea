/* The C in this folder has the shape of nitc's output, for a program zoo.nit that does not exist.
 */
#include <stddef.h>

struct type {
	const char *name;
};

typedef struct instance {
	const struct type *type;
	int classid;
} val;

void *nit_alloc(size_t size);
void gc_register_finalizer(void *object);
void gc_finalize(void *object, void *data);
val *make_cage(int holds_text);
val *NEW_zoo__Keeper(void);
val *BOX_core__Float(double value);
