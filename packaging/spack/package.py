"""A Spack recipe that builds the checkout that it lies in."""

from pathlib import Path

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Isokern(CMakePackage):  # type: ignore[misc]
    """Five compute workloads, each written once for CUDA, OpenMP and Serial."""

    git = Path(__file__).resolve().parents[2].as_uri()

    license("Apache-2.0")
    version("main", branch="main")

    variant("backend", default="openmp", values=("cuda", "openmp", "serial"), description="Backend")
    variant("fits", default=True, description="Read and write FITS files")
    variant("png", default=True, description="Write previews")
    variant("mpi", default=False, description="Build the sharded index")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("cli11", type="build")
    depends_on("nlohmann-json", type="build")
    depends_on("utf8proc")
    depends_on("zlib-api")
    depends_on("kokkos@4: +serial")
    depends_on("kokkos +cuda +wrapper", when="backend=cuda")
    depends_on("kokkos +openmp", when="backend=openmp")
    depends_on("kokkos-kernels +cublas", when="backend=cuda")
    depends_on("kokkos-kernels +blas", when="backend=openmp")
    depends_on("kokkos-kernels +blas", when="backend=serial")
    depends_on("cfitsio", when="+fits")
    depends_on("libpng", when="+png")
    depends_on("mpi", when="+mpi")

    def cmake_args(self) -> list[str]:
        backends = {"cuda": "CUDA", "openmp": "OpenMP", "serial": "Serial"}
        return [
            self.define("ISOKERN_BACKEND", backends[self.spec.variants["backend"].value]),
            self.define("ISOKERN_BUILD_KOKKOS", False),
            self.define("ISOKERN_BUILD_TESTS", False),
            self.define_from_variant("ISOKERN_WITH_FITS", "fits"),
            self.define_from_variant("ISOKERN_WITH_PNG", "png"),
            self.define_from_variant("ISOKERN_WITH_MPI", "mpi"),
        ]
