/* NUMBERS[12] */
void f12(void)
{/* x18347 my pairs.sc:4:133 */
 t6 = (struct structure_type584 *)GC_malloc(sizeof(struct structure_type584));
 /* x18348 */
 t7 = (char *)GC_malloc_atomic(t8+1);}
/* [inside top level 0] */
void f0(void)
{t1 = (char *)GC_malloc_atomic(20);}
