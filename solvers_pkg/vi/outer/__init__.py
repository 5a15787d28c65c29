"""The outer driver: restarts, the safeguard and the stages. It knows no problem."""
