# 1 "/tmp/shop.tmp.c"
typedef struct { int id; } main__Session;
typedef struct { void *data; } array;
void *GC_malloc(unsigned long);
void *memdup(void *from, int size);
array new_array(int size);

# 10 "/opt/v/vlib/builtin/builtin.v"
void *_v_malloc(int size) { return GC_malloc(size); }
void *memdup(void *from, int size) { return __builtin_memcpy(_v_malloc(size), from, size); }
array new_array(int size) { return (array){_v_malloc(size)}; }

void main__main(void) {
# 5 "shop.v"
	main__Session *session = (main__Session *)memdup(&(main__Session){1}, sizeof(main__Session));
# 6 "shop.v"
	array carts = new_array(64);
}
