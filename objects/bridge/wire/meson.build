core_sources += files('advert.c', 'packet.c', 'push.c', 'sideband.c', 'url.c')
