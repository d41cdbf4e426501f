// A particle-to-mesh step whose checksum is the same on every backend, thread count and rank count.
#include <cstdint>
#include <cstring>
#include <iostream>

#include <isokern/isokern.hpp>
#include <isokern/mpi/sums.hpp>

constexpr int particles = 200'000;
constexpr int cells = 256;

// On [0, 1), and a function of the particle alone, so that it does not matter which rank holds it.
KOKKOS_INLINE_FUNCTION double drawn(std::uint64_t particle, std::uint64_t what) {
  std::uint64_t bits = (3 * particle + what + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

std::uint64_t step(int rank, int ranks) {
  const isokern::ExecutionSpace exec;
  const int own = (particles - rank + ranks - 1) / ranks;
  const Kokkos::View<double*> momenta("momenta", own), speeds("speeds", own);
  const Kokkos::View<double*> shares("shares", 2 * own), density("density", cells);
  const Kokkos::View<int*> nodes("nodes", 2 * own);

  // Each particle shares its mass between two nodes. No product here feeds a sum unless it is
  // exact, so a compiler that fuses the two changes nothing.
  Kokkos::parallel_for(
      "weigh", own, KOKKOS_LAMBDA(int i) {
        const int particle = i * ranks + rank;
        const double x = cells * drawn(particle, 0);
        const double mass = 1 / drawn(particle, 1);
        const int node = static_cast<int>(x);
        nodes(2 * i) = node;
        nodes(2 * i + 1) = (node + 1) % cells;
        shares(2 * i) = mass * (node + 1 - x);
        shares(2 * i + 1) = mass * (x - node);
        speeds(i) = drawn(particle, 2) - 0.5;
        momenta(i) = mass * speeds(i);
      });

  double largest = isokern::largest_magnitude(exec, shares);
  MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  isokern::MeshAccumulator<double> mesh(exec, cells, 1, largest);
  mesh.add(shares, nodes);
  isokern::mpi::allreduce(MPI_COMM_WORLD, mesh);
  mesh.add_to(density);

  std::array<isokern::Accumulator, 2> totals;
  isokern::accumulate(exec, momenta, totals[0]);
  isokern::accumulate_products(exec, momenta, speeds, totals[1]);
  isokern::mpi::allreduce(MPI_COMM_WORLD, totals);

  std::uint64_t checksum = 0;
  const auto note = [&](double value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof(bits));
    checksum = (checksum ^ bits ^ checksum >> 32) * 0x9e3779b97f4a7c15;
  };
  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), density);
  for (int cell = 0; cell < cells; ++cell) note(on_host(cell));
  for (const isokern::Accumulator& total : totals) note(total.rounded());
  return checksum;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Kokkos::initialize(argc, argv);
  const std::uint64_t checksum = step(rank, ranks);
  Kokkos::finalize();
  MPI_Finalize();
  if (rank == 0) std::cout << "checksum " << std::hex << checksum << '\n';
  return checksum == 0x5441568c3fadf42b ? 0 : 1;
}
