// RowNorms, translated from C++ by Rhizome.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

// A C++ pointer is an offset into `heap`, the one buffer.
#define at(Type, address) ((global Type*)(heap + (address)))
typedef double __attribute__((may_alias)) Double;
typedef int __attribute__((may_alias)) Int;
typedef uint __attribute__((may_alias)) UInt;
typedef ulong __attribute__((may_alias)) ULong;

// The position of each field in its class, in units of the field's own size.
enum {
  RowNorms_norms_begin = 3,
  RowNorms_norms_end = 4,
  RowNorms_rows_begin = 0,
  RowNorms_rows_end = 1,
  vector_begin = 0,
  vector_end = 1,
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

__attribute__((noinline)) static double norm(global uchar* heap, ulong row) {
  ulong rowCursor = at(ULong, row)[vector_begin];  // row_norms.cpp:13
  ulong rowEnd = at(ULong, row)[vector_end];
  double total;
  if (rowCursor == rowEnd) {
    total = 0.0;
  } else {
    total = 0.0;
    do {
      double value = *at(Double, rowCursor);
      total += value * value;
      rowCursor += 8;
    } while (rowCursor != rowEnd);
  }
  return sqrt(total);  // row_norms.cpp:14
}

kernel void RowNorms(global uchar* heap, ulong self, ulong globalSizeX) {
  if ((ulong)get_global_id(0) >= globalSizeX) return;
  ulong i = (ulong)get_global_id(0);  // row_norms.cpp:22
  ulong rows = at(ULong, self)[RowNorms_rows_begin];  // row_norms.cpp:23
  ulong rowsSize = (long)(at(ULong, self)[RowNorms_rows_end] - rows) / 24;
  if (rowsSize <= i) {
    recordFault(heap, 1, 1, i, rowsSize, 0);
    return;
  }
  double normResult = norm(heap, rows + i * 24);
  ulong norms = at(ULong, self)[RowNorms_norms_begin];
  ulong normsSize = (long)(at(ULong, self)[RowNorms_norms_end] - norms) >> 3;
  if (normsSize > i) {
    at(Double, norms)[i] = normResult;
    return;
  }
  recordFault(heap, 1, 1, i, normsSize, 0);
}
