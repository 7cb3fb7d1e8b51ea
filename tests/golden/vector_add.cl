// VectorAdd, translated from C++ by Rhizome.
#pragma OPENCL FP_CONTRACT OFF

// A C++ pointer is an offset into `heap`, the one buffer.
#define at(Type, address) ((global Type*)(heap + (address)))
typedef float __attribute__((may_alias)) Float;
typedef int __attribute__((may_alias)) Int;
typedef uint __attribute__((may_alias)) UInt;
typedef ulong __attribute__((may_alias)) ULong;

static void recordFault(global uchar* heap, int reason, int position, ulong first, ulong second, ulong third) {
  int v = atomic_xchg(at(UInt, 256), 1u);
  if (v != 0) return;
  *at(Int, 260) = reason;
  *at(Int, 264) = position;
  *at(ULong, 272) = (ulong)get_global_id(0);
  *at(ULong, 280) = (ulong)get_global_id(1);
  *at(ULong, 288) = (ulong)get_global_id(2);
  *at(ULong, 296) = first;
  *at(ULong, 304) = second;
  *at(ULong, 312) = third;
}

kernel void VectorAdd(global uchar* heap, ulong self, ulong globalSizeX) {
  if ((ulong)get_global_id(0) >= globalSizeX) return;
  ulong i = (ulong)get_global_id(0);  // vector_add.cpp:9
  ulong a = *at(ULong, self);  // vector_add.cpp:10
  ulong size = (long)(at(ULong, self)[1] - a) >> 2;
  if (size <= i) {
    recordFault(heap, 1, 1, i, size, 0);
    return;
  }
  float add = at(Float, a)[i];
  ulong b = at(ULong, self)[3];
  ulong size2 = (long)(at(ULong, self)[4] - b) >> 2;
  if (size2 <= i) {
    recordFault(heap, 1, 1, i, size2, 0);
    return;
  }
  ulong sum = at(ULong, self)[6];
  ulong size3 = (long)(at(ULong, self)[7] - sum) >> 2;
  if (size3 > i) {
    at(Float, sum)[i] = add + at(Float, b)[i];
    return;
  }
  recordFault(heap, 1, 1, i, size3, 0);
}
