#define FX_1 "/nim/lib/system/mm/boehm.nim"
#define FX_2 "/project/t.nim"
#define FX_3 "/nim/lib/system.nim"
N_LIB_PRIVATE N_NIMCALL(void*, newObj)(TNimType* typ_p0, NI size_p1);
#line 102 FX_1
N_LIB_PRIVATE N_NIMCALL(void*, newObj)(TNimType* typ_p0, NI size_p1) {	void* result;
#line 103 FX_1
	result = GC_malloc_atomic(size_p1);	return result;}
#line 60 FX_1
N_LIB_PRIVATE N_NIMCALL(NimStringDesc*, rawNewString)(NI space_p0) {	return allocAtomic__system_u7(space_p0);}
#line 8 FX_2
N_LIB_PRIVATE N_NIMCALL(void, make__t_u31)(NI n_p0) {
#line 11 FX_2
Node* x_1;	Node* T1_;
#line 12 FX_2
Seq* s_1;
#line 10 FX_2
	echo(rawNewString(1));
	T1_ = (Node*) newObj((&NTInode__a_), sizeof(Node));	x_1 = T1_;	s_1 = newSeq__t_u32(n_p0);
#line 263 FX_3
	copyString(x_1);}
void DatInit(void) {
NTIbox__b_.name = "Box[system."
"int]";
NTInode__a_.name = "Node";
}
