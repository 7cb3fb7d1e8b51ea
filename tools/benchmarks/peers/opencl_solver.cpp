// The solver in hand-written OpenCL. It waits only where the host needs a product, and at the end of a step.
#include <numeric>

#include "tools/benchmarks/peers/opencl.hpp"
#include "tools/benchmarks/peers/opencl_program.hpp"

namespace rhizome::benchmark {
namespace {

constexpr const char* solverByHand = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void multiply(global const double* restrict p, global double* restrict q, double diagonal, ulong n) {
  const size_t i = get_global_id(0);
  q[i] = diagonal * p[i] - (i > 0 ? p[i - 1] : 0) - (i + 1 < n ? p[i + 1] : 0);
}

kernel void advance(global double* restrict x, global double* restrict r, global const double* restrict p,
                    global const double* restrict q, double alpha) {
  const size_t i = get_global_id(0);
  x[i] += alpha * p[i];
  r[i] -= alpha * q[i];
}

kernel void turn(global double* restrict p, global const double* restrict r, double beta) {
  const size_t i = get_global_id(0);
  p[i] = r[i] + beta * p[i];
}

// For a GPU: neighbouring items make neighbouring loads, of 16 bytes.
kernel void dotStrided(global const double2* restrict a, global const double2* restrict b,
                       global double* restrict sums, ulong n) {
  local double slots[256];
  const size_t me = get_local_id(0);
  double2 sum = 0;
  #pragma unroll 4
  for (size_t i = get_global_id(0); i < n / 2; i += get_global_size(0)) sum += a[i] * b[i];
  slots[me] = sum.x + sum.y;
  for (size_t stride = 128; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < stride) slots[me] += slots[me + stride];
  }
  if (me == 0) sums[get_group_id(0)] = slots[0];
}

// For a CPU: each item is a group, and reads one long piece.
kernel void dotInPieces(global const double4* restrict a, global const double4* restrict b,
                        global double* restrict sums, ulong n) {
  const size_t me = get_global_id(0), pieces = get_global_size(0);
  double4 sum = 0;
  for (size_t i = n / 4 * me / pieces, end = n / 4 * (me + 1) / pieces; i < end; ++i) sum += a[i] * b[i];
  sums[me] = sum.x + sum.y + sum.z + sum.w;
})";

class OpenclSolver final : public Solver {
 public:
  OpenclSolver(const Device& chosen, const std::vector<double>& b)
      : device_(openclDeviceOf(chosen), true),
        onCpu_(chosen.info().type == DeviceType::Cpu),
        count_(b.size()),
        hostSums_(8 * chosen.info().computeUnits),
        x_(upload(std::vector<double>(count_))),
        r_(upload(b)),
        p_(upload(b)),
        q_(upload(b)),
        sums_(upload(hostSums_)),
        rr_(dot(r_, r_)) {}

  void step() override {
    enqueue(multiply_, count_, 256, p_, q_, solverDiagonal, count_);
    const double alpha = rr_ / dot(p_, q_);
    enqueue(advance_, count_, 256, x_, r_, p_, q_, alpha);
    const double next = dot(r_, r_);
    enqueue(turn_, count_, 256, p_, r_, next / rr_);
    rr_ = next;
    queue_.finish();
  }

  std::vector<double> solution() override {
    std::vector<double> x(count_);
    download(x_, x);
    return x;
  }

 private:
  cl::Buffer upload(const std::vector<double>& values) const {
    cl::Buffer buffer(context_, CL_MEM_READ_WRITE, values.size() * sizeof(double));
    queue_.enqueueWriteBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(double), values.data());
    return buffer;
  }

  void download(const cl::Buffer& buffer, std::vector<double>& values) const {
    queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(double), values.data());
  }

  template <class... Arguments>
  void enqueue(cl::Kernel& kernel, std::size_t items, std::size_t group, const Arguments&... arguments) const {
    cl_uint place = 0;
    (kernel.setArg(place++, arguments), ...);
    queue_.enqueueNDRangeKernel(kernel, cl::NullRange, items, group);
  }

  /// The host adds the groups' few sums, which is quicker than another launch.
  double dot(const cl::Buffer& left, const cl::Buffer& right) {
    const std::size_t group = onCpu_ ? 1 : 256;
    enqueue(dot_, hostSums_.size() * group, group, left, right, sums_, count_);
    download(sums_, hostSums_);
    return std::reduce(hostSums_.begin(), hostSums_.end());
  }

  cl::Device device_;
  bool onCpu_;
  cl::Context context_{device_};
  cl::CommandQueue queue_{context_, device_};
  cl::Program program_ = buildProgram(context_, device_, solverByHand);
  cl::Kernel multiply_{program_, "multiply"}, advance_{program_, "advance"}, turn_{program_, "turn"};
  cl::Kernel dot_{program_, onCpu_ ? "dotInPieces" : "dotStrided"};
  cl_ulong count_;
  std::vector<double> hostSums_;
  cl::Buffer x_, r_, p_, q_, sums_;
  double rr_;
};

}  // namespace

std::unique_ptr<Solver> openclSolver(const Device& device, const std::vector<double>& b) {
  return std::make_unique<OpenclSolver>(device, b);
}

}  // namespace rhizome::benchmark
