/* GC_realloc in each of its moods. It prints the figures that a report must give. */
#include <gc.h>
#include <stdio.h>

void *kept[100];

int main(void)
{
	GC_INIT();
	long born = 0, freed = 0, bytes = 0, alive_bytes = 0;
	for (int slot = 0; slot < 100; slot++) {
		long size = 0;
		for (long wanted = 1; wanted < 9000; size = wanted, wanted += 1 + wanted / 7) {
			void *moved = GC_realloc(kept[slot], (size_t)wanted);
			born += moved != kept[slot];
			freed += moved != kept[slot] && kept[slot];
			bytes += moved != kept[slot] ? wanted : wanted - size;
			kept[slot] = moved;
		}
		if (slot % 2)
			kept[slot] = GC_realloc(kept[slot], 0);
		freed += slot % 2;
		alive_bytes += slot % 2 ? 0 : size;
	}
	printf("[%ld,%ld,50,%ld,%ld]\n", born, freed, bytes, alive_bytes);
}
