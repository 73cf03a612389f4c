"""Real servers and validators from conda-forge, fetched once into the user's cache."""

from platformdirs import user_cache_path

from plait.embedded import conda

PACKAGES = {
    "caddy": "caddy >=2.10",
    "docker-compose": "docker-compose >=2.30",
    "nginx": "nginx >=1.26",
    "valkey-server": "valkey-server >=8",
    "weed": "seaweedfs >=4.18,<5",
}


async def program(name):
    prefix = user_cache_path("plait-tests") / name
    await conda.fetch(PACKAGES[name], prefix)
    return next(path for folder in ("bin", "sbin") if (path := prefix / folder / name).exists())
