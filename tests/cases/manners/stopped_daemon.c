/* For each line of input, makes 40,000 objects and forks ten times, and then answers. */
#define GC_THREADS
#include <gc.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
	GC_INIT();
	for (char line[16]; fgets(line, sizeof line, stdin); dprintf(1, "done\n"))
		for (int round = 0; round < 10; round++) {
			for (int i = 0; i < 4000; i++)
				GC_reachable_here(GC_MALLOC(24));
			if (!fork())
				_exit(0);
			wait(0);
		}
}
