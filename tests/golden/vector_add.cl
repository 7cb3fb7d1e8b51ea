// VectorAdd, translated from C++ by Rhizome.
#pragma OPENCL FP_CONTRACT OFF

// A C++ pointer is an offset into `heap`, the one buffer.
#define at(Type, address) ((global Type*)(heap + (address)))
typedef float __attribute__((may_alias)) Float;
typedef int __attribute__((may_alias)) Int;
typedef uint __attribute__((may_alias)) UInt;
typedef ulong __attribute__((may_alias)) ULong;

// The position of each field in its class, in units of the field's own size.
enum {
  VectorAdd_a_begin = 0,
  VectorAdd_a_end = 1,
  VectorAdd_b_begin = 3,
  VectorAdd_b_end = 4,
  VectorAdd_sum_begin = 6,
  VectorAdd_sum_end = 7,
};

static void recordFault(global uchar* heap, int reason, int position, ulong first, ulong second, ulong third) {
  int previous = atomic_xchg(at(UInt, 256), 1u);
  if (previous != 0) return;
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
  ulong a = at(ULong, self)[VectorAdd_a_begin];  // vector_add.cpp:10
  ulong aSize = (long)(at(ULong, self)[VectorAdd_a_end] - a) >> 2;
  if (aSize <= i) {
    recordFault(heap, 1, 1, i, aSize, 0);
    return;
  }
  float aElement = at(Float, a)[i];
  ulong b = at(ULong, self)[VectorAdd_b_begin];
  ulong bSize = (long)(at(ULong, self)[VectorAdd_b_end] - b) >> 2;
  if (bSize <= i) {
    recordFault(heap, 1, 1, i, bSize, 0);
    return;
  }
  ulong sum = at(ULong, self)[VectorAdd_sum_begin];
  ulong sumSize = (long)(at(ULong, self)[VectorAdd_sum_end] - sum) >> 2;
  if (sumSize > i) {
    at(Float, sum)[i] = aElement + at(Float, b)[i];
    return;
  }
  recordFault(heap, 1, 1, i, sumSize, 0);
}
