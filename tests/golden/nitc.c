/* allocate G[nullable Object] */
val* NEW_m__G(const struct type* type) {
self = nit_alloc(sizeof(struct instance));
self->attrs[0].val = BOX_core__Float(1);
}
/* method m$Sys$main for (self: Sys) */
void m___core__Sys___main(val* self) {
var = NEW_m__G(&type_m__G__core__Int);
var1 = (char*)nit_alloc(var2);
ret_for_c = nit_alloc(sizeof(struct nitni_instance));
}
void gc_finalize (void *obj, void *client_data) {
}
