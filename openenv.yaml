name: deskwork
