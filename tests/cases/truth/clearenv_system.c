/*
 * 2,010 objects are born in three processes, though the environment was cleared before system() and
 * popen(). With u, only LD_PRELOAD is unset.
 */
#define _GNU_SOURCE
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
int main(int c, char **v)
{
	GC_INIT();
	void *volatile p;
	if (c > 1 && v[1][0] == 'k') {
		for (int i = 0; i < 1000; i++)
			p = GC_MALLOC(32);
		return 0;
	}
	for (int i = 0; i < 10; i++)
		p = GC_MALLOC(32);
	if (c > 1 && v[1][0] == 'u')
		unsetenv("LD_PRELOAD");
	else {
		clearenv();
		setenv("PATH", "/usr/bin:/bin", 1);
	}
	char cmd[300];
	snprintf(cmd, sizeof cmd, "%s kid", v[0]);
	if (system(cmd))
		return 1;
	return pclose(popen(cmd, "r")) != 0;
}
