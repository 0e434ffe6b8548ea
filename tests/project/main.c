/* Makes 1,000 of struct record and 500 of struct label. It fails if it is given an argument. */
#include "shape.h"

#include <gc.h>

struct record *records;

int main(int count, char **arguments)
{
	GC_INIT();
	for (int i = 0; i < 1000; i++)
		records = record_new(records);
	for (int i = 0; i < 500; i++)
		label_new()->used = 1;
	return records->length != sizeof *records || arguments[count - 1] != arguments[0];
}
