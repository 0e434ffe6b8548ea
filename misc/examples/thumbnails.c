/* A process that grows outside libgc's heap. docs/large-process.md finds out why. */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { IMAGES = 400, PIXELS = 100 * 1000 };

struct image {
	int number;
	unsigned char *pixels;
};

static struct image *decode(int number)
{
	struct image *image = GC_NEW(struct image);
	unsigned char *pixels = malloc(PIXELS);
	if (!image || !pixels)
		abort();
	*image = (struct image){number, memset(pixels, number, PIXELS)};
	return image;
}

int main(void)
{
	GC_INIT();
	long brightness = 0;
	for (int i = 0; i < IMAGES; i++) {
		brightness += decode(i)->pixels[PIXELS / 2];
		usleep(500); /* it waits for the next request */
	}
	printf("%d images, with a mean brightness of %ld\n", IMAGES, brightness / IMAGES);
	return 0;
}
