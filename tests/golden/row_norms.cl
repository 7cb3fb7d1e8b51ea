// RowNorms, translated from C++ by Rhizome.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

// A C++ pointer is an offset into `heap`, the one buffer.
#define at(Type, address) ((global Type*)(heap + (address)))
typedef double __attribute__((may_alias)) Double;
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

__attribute__((noinline)) static double norm(global uchar* heap, ulong row) {
  ulong begin1 = *at(ULong, row);  // row_norms.cpp:13
  ulong finish = at(ULong, row)[1];
  double total;
  if (begin1 == finish) {
    total = 0.0;
  } else {
    total = 0.0;
    do {
      double value = *at(Double, begin1);
      total += value * value;
      begin1 += 8;
    } while (begin1 != finish);
  }
  return sqrt(total);  // row_norms.cpp:14
}

kernel void RowNorms(global uchar* heap, ulong self, ulong globalSizeX) {
  if ((ulong)get_global_id(0) >= globalSizeX) return;
  ulong i = (ulong)get_global_id(0);  // row_norms.cpp:22
  ulong rows = *at(ULong, self);  // row_norms.cpp:23
  ulong size = (long)(at(ULong, self)[1] - rows) / 24;
  if (size <= i) {
    recordFault(heap, 1, 1, i, size, 0);
    return;
  }
  ulong norms = at(ULong, self)[3];
  ulong size2 = (long)(at(ULong, self)[4] - norms) >> 3;
  if (size2 > i) {
    at(Double, norms)[i] = norm(heap, rows + i * 24);
    return;
  }
  recordFault(heap, 1, 1, i, size2, 0);
}
